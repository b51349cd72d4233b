/** The server that an environment variable names for the tests, if it is set. */
export function namedServer(variable: string, protocols: string[]): URL | undefined {
  const value = process.env[variable];
  if (!value) return undefined;
  const url = URL.canParse(value) ? new URL(value) : undefined;
  if (!url?.hostname || !protocols.includes(url.protocol)) {
    throw new Error(`${variable} must be a URL such as ${protocols[0]}//127.0.0.1:PORT, of a server without TLS.`);
  }
  return url;
}

/** Only a server that the tests have started may be crashed, copied or set up anew. */
export const OWNS_POSTGRES = !process.env.CREEL_TEST_DATABASE_URL;
export const OWNS_REDIS = !process.env.CREEL_TEST_REDIS_URL;
