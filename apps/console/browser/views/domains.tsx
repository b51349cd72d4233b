import { CALM_MS, PAGE_SIZE, useCall } from "../api/reading.ts";
import type { Domain } from "../api/types.ts";
import { clip, count, perSecond } from "../format.ts";
import { go, here, to, useRoute } from "../route.ts";
import { DomainActions, DomainState } from "../widgets/domain-controls.tsx";
import { Field, Form } from "../widgets/form.tsx";
import { Heading, Tabs } from "../widgets/layout.tsx";
import { type Column, PagedTable } from "../widgets/table.tsx";
import { None } from "../widgets/text.tsx";

const REASON_CHARACTERS = 120;

const COLUMNS: Column<Domain>[] = [
  ["Domain", ({ domain }) => <a href={to.domain(domain)}>{domain}</a>],
  ["State", (domain) => <DomainState of={domain} />],
  ["Rate", ({ rate }) => (rate === null ? <None /> : perSecond(rate)), "number"],
  ["Backlog", ({ backlog }) => count(backlog), "number"],
  ["Last error", ({ lastErrors: [last] }) => (last ? clip(last.reason, REASON_CHARACTERS) : <None />), "wide"],
  ["Actions", (domain) => <DomainActions of={domain} />, "buttons"],
];

export function Domains() {
  const { cursor, active } = useRoute().query;
  return (
    <>
      <Heading title="Domains" />
      <Tabs
        label="Which domains"
        tabs={[
          ["All", here({ active: undefined }), !active],
          ["Active", here({ active: "true" }), Boolean(active)],
        ]}
      />
      <Form class="toolbar" verb="Open" submit={({ name = "" }) => go(to.domain(name))}>
        <Field name="name" label="Any host or URL" example="example.com" required />
      </Form>
      <PagedTable
        reading={useCall("listDomains", { active, cursor, limit: PAGE_SIZE }, CALM_MS)}
        columns={COLUMNS}
        keyOf={({ domain }) => domain}
        empty={`${active ? "No domain is being crawled or held" : "No domain has been crawled"}. Open one above to restrain it beforehand.`}
      />
    </>
  );
}
