/** Why an exchange gave no response. */
export type FaultKind =
  /** The address guard refused the host. */
  | "address"
  /** The host's name does not exist. */
  | "dns"
  /** No connection could be made, or the resolver did not answer. */
  | "connect"
  | "certificate"
  /** No proxy could be reached, or one refused our credentials. */
  | "proxy"
  | "timeout"
  /** The connection broke, the body was cut short or would not decode, or the answer was not HTTP. */
  | "broken"
  | "too-large"
  /** The browser could not finish the page. */
  | "render"
  /** The source's own code threw. */
  | "middleware"
  /** The request cannot be sent as it is written. */
  | "invalid";
