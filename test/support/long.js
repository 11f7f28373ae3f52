/** The options of a test that only `npm run test:long` runs, so that CI stays within its time. */
export const LONG = { skip: !process.env.PAWL_LONG_TESTS && "npm run test:long runs it" };
