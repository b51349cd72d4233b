export { needsCanary, type RefusalHistory } from "../../policy/fetch/refusals.ts";
