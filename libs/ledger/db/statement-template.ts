/**
 * To build and compile a statement costs this process as much as a small batch costs Postgres. So one that runs for every
 * batch is compiled once, with slots for the values that differ. Postgres also keeps one plan for it, whatever those are.
 */

import type { CompiledQuery, Expression, OperationNode } from "kysely";
import { ValueNode } from "./kysely.ts";
import type { Statement } from "./sql.ts";

/** A parameter whose value comes with each use of its template. */
export class Slot<Value> implements Expression<Value> {
  declare readonly expressionType: Value | undefined;

  constructor(readonly read: (input: never) => Value) {}

  toOperationNode(): OperationNode {
    return ValueNode.create(this);
  }
}

export type Slots<Input> = { readonly [Name in keyof Input]: Slot<Input[Name]> };

/** For a fragment that stands in templates and in other statements. */
export type Fillable<Value> = Value | Slot<Value>;

export function derive<Value, Derived>(from: Fillable<Value>, to: (value: Value) => Derived): Fillable<Derived> {
  return from instanceof Slot ? new Slot((input) => to(from.read(input))) : to(from);
}

const SLOTS = new Proxy({}, { get: (_, name) => new Slot((input) => input[name]) });

/** `build` is called at the first use. */
export function template<Input extends object, Row>(
  build: (slots: Slots<Input>) => Statement<Row>,
): (input: Input) => Statement<Row> {
  let compiled: CompiledQuery<Row> | undefined;
  return (input) => ({
    hasOnePlan: true,
    compile(compiler) {
      compiled ??= build(SLOTS as Slots<Input>).compile(compiler);
      const parameters = compiled.parameters.map((value) =>
        value instanceof Slot ? value.read(input as never) : value,
      );
      return { ...compiled, parameters };
    },
  });
}

/** For a statement that has no slots. */
export function compiledOnce<Row>(build: () => Statement<Row>): Statement<Row> {
  return template(build)({});
}

/** A template for each `owner`, such as a run, whose facts it may take as fixed. */
export function templateFor<Owner extends object, Input extends object, Row>(
  build: (owner: Owner, slots: Slots<Input>) => Statement<Row>,
): (owner: Owner, input: Input) => Statement<Row> {
  const templates = new WeakMap<Owner, (input: Input) => Statement<Row>>();
  return (owner, input) => {
    const own = templates.get(owner) ?? template<Input, Row>((slots) => build(owner, slots));
    templates.set(owner, own);
    return own(input);
  };
}
