/** A method, or a header's name. */
export const HTTP_TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
