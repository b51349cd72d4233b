import { lazyPackage } from "../../util/lazy-package.ts";

export const esbuild = lazyPackage<typeof import("esbuild")>("esbuild");
