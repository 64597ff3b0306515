import { expect } from "@playwright/test";
import type { Outbox, Task, TaskState } from "../../src/wire";
import { LAN_ON_LOOPBACK, scriptedAgent, type Daemon } from "./daemon";

const CART = `export function total(items) {
  return items.reduce((sum, { price, count }) => sum + price * count, 0);
}
`;
const ROUNDED_CART = `const cents = (amount) => Math.round(amount * 100);

export function total(items) {
  return items.reduce((sum, { price, count }) => sum + cents(price) * count, 0) / 100;
}
`;
const REPORT = `Totals are now added up in whole cents.
CRITERION 2: met. src/cart.js rounds each price before it is multiplied
DECISION: Round each price, not the total BECAUSE: the invoice lists each line`;

const PLAN = [
  { content: "Read how invoices are stored", status: "completed" },
  { content: "Write the export", status: "in_progress" },
  { content: "Add a test", status: "pending" },
];

/** What the agent does for each task, told apart by a word of the goal. */
const AGENT = [
  { when: "cents", write: "src/cart.js", text: ROUNDED_CART },
  { when: "cents", say: REPORT },
  { when: "sitemap", write: "sitemap.xml", text: "<urlset/>\n" },
  { when: "footer", write: "footer.html", text: "<footer>Contact</footer>\n" },
  { when: "retries", write: "retry.txt", text: "3\n" },
  { when: "Postgres", exit: 1 },
  { when: "invoices", say: "Reading how invoices are stored." },
  { when: "invoices", update: { sessionUpdate: "plan", entries: PLAN } },
  { when: "invoices", run: "cat src/cart.js", prints: true },
  { when: "invoices", write: "src/export.js", text: "export const toCsv = (rows) => rows.join();\n" },
  { when: "invoices", await: "never" },
];

async function addTasks(daemon: Daemon) {
  const reaches = (id: string, state: TaskState | RegExp) =>
    expect.poll(async () => (await daemon.request<Task>(`tasks/${id}`)).state, { intervals: [100] }).toMatch(state);
  const start = async (project: string, goal: string, state: TaskState | RegExp, ...more: string[]) => {
    const acceptance = ["`sh check.sh` passes", ...more];
    const { id } = await daemon.request<Task>("tasks", { project, goal, acceptance });
    await reaches(id, state);
    return id;
  };
  const [review, merge, delivered] = await Promise.all([
    start("storefront", "Add up cart totals in whole cents", "ready_for_review", "No total is off by a cent"),
    start("billing", "Give failed payments three retries", "ready_for_review"),
    start("website", "Generate a sitemap for search engines", "ready_for_review"),
  ]);
  for (const id of [merge, delivered]) await daemon.request(`tasks/${id}/approve`, {});
  daemon.shell(`cd website && git merge -q ${(await daemon.request<Task>(`tasks/${delivered}`)).branch}`);
  await daemon.request(`tasks/${delivered}/merged`, {});
  await start("billing", "Move the reports from SQLite to Postgres", /failed|blocked/);
  const running = await start("billing", "Export invoices as CSV, one file for each month", "running");
  await daemon.request("tasks", { project: "billing", goal: "Show tax as its own line on receipts", after: running });
  const voided = await start("website", "Put the address in the footer", "ready_for_review");
  await daemon.request(`tasks/${voided}/void`, {});
  return { review, merge, running };
}

async function addRecords(daemon: Daemon) {
  const focus = await daemon.add({ kind: "focus", title: "Spring launch", space: "Work", projects: ["storefront"] });
  const move = await daemon.add({ kind: "focus", title: "Move house", space: "Home" });
  await daemon.add({ kind: "focus", title: "Hire a support engineer", space: "Work" });
  const entries = [
    { kind: "obligation", title: "Write the launch announcement", due: "tomorrow", focus },
    { kind: "obligation", title: "Product photos from the studio", owner: "other", waiting_on: "the studio", focus },
    { kind: "obligation", title: "Book the van", due: "in two weeks", focus: move },
    { kind: "obligation", title: "Call the dentist", due: "today" },
    { kind: "expectation", title: "Checkout works on a phone in under a minute", focus },
    { kind: "memory", about: "preference", text: "Keep commits small, with one change in each" },
    { kind: "memory", about: "fact", text: "Releases go out on Tuesday mornings" },
    { kind: "memory", about: "hot_word", text: "Postgres" },
    { kind: "memory", about: "decision", project: "billing", text: "Prices include tax", source: { origin: "agent" } },
  ];
  await daemon.request("records", { entries });
  const text = "# Payment providers\n\n- Cards are needed at launch.\n- Bank transfers can wait until the summer.\n";
  const artifact = await daemon.add({ kind: "artifact", category: "research", title: "Payment providers", text });
  return { focus, artifact };
}

/** Starts the daemon with a day's worth of work in it. Returns every page of the console, by name. */
export async function startBusyDay(daemon: Daemon, settings = "") {
  daemon.configure(settings + scriptedAgent(AGENT) + LAN_ON_LOOPBACK);
  await daemon.start({ lan: true });
  for (const name of ["storefront", "billing", "website"]) {
    const files = { "README.md": `# ${name}\n`, "src/cart.js": CART, "check.sh": "grep total src/cart.js\n" };
    const verify = [{ name: "tests", argv: ["sh", "check.sh"] }];
    await daemon.request("projects", { path: daemon.repository(name, files), verify });
  }
  const { focus, artifact } = await addRecords(daemon);
  const { review, merge, running } = await addTasks(daemon);
  return {
    talk: "",
    today: "today",
    board: "tasks",
    review: `tasks/${review}`,
    merge: `tasks/${merge}`,
    running: `tasks/${running}`,
    changes: `tasks/${review}/diff`,
    focus: "focus",
    "focus-item": `focus/${focus}`,
    memory: "memory",
    artifacts: "artifacts",
    artifact: `artifacts/${artifact}`,
    audit: "audit",
    projects: "projects",
    calls: "calls",
    passkeys: "passkeys",
    models: "models",
    setup: "setup",
    costs: "costs",
    devices: "devices",
    settings: "settings",
  };
}

/** Acknowledges every call, whose banners would otherwise stand over each page. */
export async function acknowledgeCalls(daemon: Daemon) {
  const { calls } = await daemon.request<Outbox>("callbacks");
  for (const { id } of calls) await daemon.request(`callbacks/${id}/ack`, {});
}
