/** Wilco serves HTTPS only to paired devices, which may do less than the console on its own machine. */
export const onPhone = globalThis.location?.protocol === "https:";

/** Where a draft is safe. A phone closes pages without asking; on a desktop each tab has its own. */
export const LASTING = onPhone ? "localStorage" : "sessionStorage";
