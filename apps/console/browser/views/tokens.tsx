import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Output } from "#built/libs/client/api-client.js";
import { api } from "../api/client.ts";
import { CALM_MS, PAGE_SIZE, useCall } from "../api/reading.ts";
import { href, useRoute } from "../route.ts";
import { Action } from "../widgets/action.tsx";
import { Choice, Field, type Values } from "../widgets/form.tsx";
import { Heading } from "../widgets/layout.tsx";
import { type Column, PagedTable } from "../widgets/table.tsx";
import { Badge, Time } from "../widgets/text.tsx";

const ROLES = ["read", "operate", "admin"] as const;

type Token = Output<"listTokens">["items"][number];
type NewToken = Output<"createToken">;

const COLUMNS: Column<Token>[] = [
  ["Name", ({ name }) => <a href={href("audit", { actor: `token:${name}` })}>{name}</a>],
  ["State", ({ state }) => <Badge tone={state === "active" ? "good" : "plain"}>{state}</Badge>],
  ["Role", ({ role }) => role],
  ["Sources", ({ sources }) => sources?.join(", ") ?? <span class="faint">all</span>, "wide"],
  ["Made by", ({ createdBy }) => createdBy],
  ["Made", ({ createdAt }) => <Time at={createdAt} />, "number"],
  ["Expires", ({ expiresAt }) => <Time at={expiresAt} />, "number"],
  ["Last used", ({ lastUsedAt }) => <Time at={lastUsedAt} />, "number"],
  [
    "Actions",
    ({ name, state }) =>
      state === "active" && (
        <Action
          label="Revoke"
          call="revokeToken"
          ask={`Revoke ${name}?`}
          act={() => api("revokeToken", { token: name })}
        >
          <p>It stops working at once, and for good. Its name cannot be used again.</p>
        </Action>
      ),
    "buttons",
  ],
];

function create({ name = "", role, sources, ...rest }: Values): Promise<NewToken> {
  const named = sources?.split(/[\s,]+/).filter(Boolean);
  return api("createToken", { ...rest, name, role: ROLES.find((known) => known === role), sources: named });
}

/** The secret is kept nowhere but in this component, so it goes with it. */
function Secret({ of: { name, secret }, done }: { of: NewToken; done(): void }) {
  const box = useRef<HTMLTextAreaElement>(null);
  // The dialog gives the focus back as it closes.
  useLayoutEffect(() => void setTimeout(() => box.current?.select()), []);
  return (
    <div class="card padded secret" role="status">
      <label>
        The secret of {name}. Copy it now: it is shown only once.
        <textarea ref={box} readOnly rows={2} value={secret} />
      </label>
      <div class="actions">
        {isSecureContext && (
          <button type="button" onClick={() => navigator.clipboard.writeText(secret)}>
            Copy
          </button>
        )}
        <button type="button" onClick={done}>
          Done
        </button>
      </div>
    </div>
  );
}

export function Tokens() {
  const { cursor } = useRoute().query;
  const [made, setMade] = useState<NewToken | null>(null);
  return (
    <>
      <Heading title="Tokens">
        <Action
          label="Create a token"
          call="createToken"
          ask="Create a token"
          verb="Create"
          primary
          act={(values) => create(values).then(setMade)}
        >
          <Field name="name" label="Name" example="shop-team" required />
          <Field
            name="role"
            label="Role"
            choices={ROLES}
            hint="read looks; operate also acts; admin also makes tokens and backups, for all sources"
          />
          <Field name="sources" label="Sources" example="shop, reviews" />
          <Choice name="allSources">For all sources</Choice>
          <Field name="expiresIn" label="Expires in (empty: never)" example="90d" />
        </Action>
      </Heading>
      {made && <Secret key={made.name} of={made} done={() => setMade(null)} />}
      <PagedTable
        reading={useCall("listTokens", { cursor, limit: PAGE_SIZE }, CALM_MS)}
        columns={COLUMNS}
        keyOf={({ name }) => name}
        empty="There are no named tokens. Give each team or program its own."
      />
    </>
  );
}
