/** These, in either case, would send the requests of a test to a proxy of the machine. */
export const PROXY_VARIABLES = ["http_proxy", "https_proxy", "all_proxy", "no_proxy"].flatMap((name) => [
  name,
  name.toUpperCase(),
]);

/** This process's environment, without the variables that Creel would take settings from. */
export function neutralEnvironment(): NodeJS.ProcessEnv {
  const isSetting = (name: string): boolean => name.startsWith("CREEL_") || PROXY_VARIABLES.includes(name);
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !isSetting(name)));
}
