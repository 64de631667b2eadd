// Takes the place of `performance.now`, whose first use makes Node load a dozen modules.
const now = () => process.uptime() * 1000;

export { now as 'performance.now' };
