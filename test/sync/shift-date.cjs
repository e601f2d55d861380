// Preloaded into the program: its date is wrong by this much.
const { now } = Date;
Date.now = () => now() + Number(process.env.DATE_SHIFT);
