/** `npm run test:thorough` also runs the repetitions that `npm test` leaves out to stay quick. */
export const IS_THOROUGH = process.env.CREEL_TEST_THOROUGH === "1";
