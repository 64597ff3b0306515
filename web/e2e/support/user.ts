import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkout, type Daemon } from "./daemon";
import type { Traffic } from "./traffic";

const WAV_HEADER = 44;
/** The fake device starts its file before the page can capture, and the clips begin on their first sound. */
const LEAD_MS = 1500;

/** What a person does at the console. Chromium reads `microphoneFile` each time the microphone opens. */
export class User {
  constructor(
    private readonly page: Page,
    private readonly traffic: Traffic,
    private readonly microphoneFile: string,
  ) {}

  get conversation() {
    return this.page.getByRole("log");
  }

  get callBar() {
    return this.page.getByRole("region", { name: "Call" });
  }

  get notices() {
    return this.page.getByRole("region", { name: "Notices" });
  }

  get input() {
    return this.page.getByRole("textbox", { name: "Message" });
  }

  button(name: string) {
    return this.page.getByRole("button", { name, exact: true });
  }

  card(name: "Note" | "Decision pack" | "Approval") {
    return this.page.getByRole("article", { name, exact: true });
  }

  zone(name: string) {
    return this.page.getByRole("region", { name });
  }

  async open(daemon: Daemon) {
    await this.page.goto(`${daemon.url}#token=${daemon.token}`);
    await expect(this.callBar).toContainText("Ready");
  }

  /** Keeps the page's requests from the daemon until the returned function is called. */
  async delay(url: string) {
    let release = () => {};
    const released = new Promise<void>((resolve) => (release = resolve));
    await this.page.route(url, (route) => released.then(() => route.continue()));
    return release;
  }

  async visit(name: string) {
    await this.page.getByRole("navigation").getByRole("link", { name }).click();
  }

  async type(text: string) {
    await this.input.fill(text);
    await this.input.press("Enter");
  }

  /** Says a clip hands-free, starting the call if there is none. */
  async say(clip: string) {
    const inCall = await this.button("Hang up").isVisible();
    if (inCall) await this.button("Mute").click();
    this.load(clip);
    await this.button(inCall ? "Unmute" : "Start call").click();
  }

  /** Presses, and returns once the whole clip has been sent. */
  async sayHolding(clip: string, press: () => Promise<void>) {
    const until = this.traffic.microphoneMs + this.load(clip) + 200;
    await press();
    await expect.poll(() => this.traffic.microphoneMs, { intervals: [50] }).toBeGreaterThan(until);
  }

  async addProject(path: string, ownCommand = "") {
    await this.visit("Projects");
    await this.page.getByLabel("Folder of a git repository").fill(path);
    await this.button("Preview").click();
    await this.page.getByLabel("Your own verify command").fill(ownCommand);
    await this.button("Accept and add").click();
    await expect(this.page.getByRole("article")).toContainText(path);
  }

  async expectAccessible() {
    const { violations } = await new AxeBuilder({ page: this.page }).analyze();
    expect(violations.filter(({ impact }) => impact === "serious" || impact === "critical")).toEqual([]);
  }

  /** Puts a clip into the microphone and returns its length in milliseconds. */
  private load(clip: string) {
    const wav = readFileSync(join(checkout, "audio-fixtures", `${clip}.wav`));
    const bytesPerMs = wav.readUInt32LE(28) / 1000;
    const lead = Buffer.alloc(LEAD_MS * bytesPerMs);
    const padded = Buffer.concat([wav.subarray(0, WAV_HEADER), lead, wav.subarray(WAV_HEADER)]);
    padded.writeUInt32LE(padded.length - 8, 4);
    padded.writeUInt32LE(padded.length - WAV_HEADER, WAV_HEADER - 4);
    writeFileSync(this.microphoneFile, padded);
    return padded.length / bytesPerMs;
  }
}
