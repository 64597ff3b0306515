import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Locator, type Page } from "@playwright/test";
import type { Route } from "../../src/route";
import { sectionOf } from "../../src/shell/sections";
import { bypassDevice, loadDevice, playClip } from "./clips";
import type { Daemon } from "./daemon";
import type { Traffic } from "./traffic";

const CALL_REASONS = {
  Blocked: "blocked",
  "Paused between steps": "paused_step_boundary",
  "Ready for your review": "ready_for_review",
};

/** The address of the page that has this name. */
export const pageNamed = (name: string) => (name === "Callbacks" ? "calls" : name.toLowerCase()) as Route["page"];

export const SIZES = { desktop: { width: 1280, height: 800 }, phone: { width: 390, height: 844 } };

/** What a person does at the console. */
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
    return this.page.getByRole("region", { name: "Call", exact: true });
  }

  get menu() {
    return this.page.getByRole("navigation").first();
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

  card(
    name:
      | "Note"
      | "Read-back"
      | "Hold calls"
      | "New project"
      | "Decision pack"
      | "Approval"
      | "A program asks"
      | "Your terminal asks"
      | "A question"
      | "Finished"
      | "Next step"
      | "Your step"
      | "New commands"
      | "Usage limit"
      | "Changed checks"
      | "Another agent"
      | "Needs changes"
      | "Change"
      | "Undo"
      | "Forget for good",
  ) {
    return this.page.getByRole("article", { name, exact: true });
  }

  zone(name: string) {
    return this.page.getByRole("region", { name });
  }

  /** The row of a list that holds these words. */
  row(words: string) {
    return this.page.getByRole("main").getByRole("listitem").filter({ hasText: words });
  }

  /** Unfolds a row's actions, and chooses one. */
  async act(title: string, action: string) {
    await this.button(`Actions for: ${title}`).click();
    await this.row(title).getByRole("button", { name: action, exact: true }).click();
  }

  /** Undoes the last change, once it reads like this. */
  async undo(change: string) {
    await expect(this.zone("Last change")).toContainText(change);
    await this.button("Undo").click();
  }

  /** Opens the console with its sound off. */
  async openSilent(daemon: Daemon) {
    await this.open(daemon);
    await this.button("Sound off").click();
  }

  async open(daemon: Daemon) {
    await this.page.goto(`${daemon.url}#token=${daemon.token}`);
    await expect(this.callBar).toContainText("Ready");
  }

  /** A second tab of the same browser, at an address within the console. */
  async otherTab(daemon: Daemon, route: string) {
    const tab = await this.page.context().newPage();
    await tab.goto(`${daemon.url}#/${route}`);
    await expect(tab.getByRole("region", { name: "Call", exact: true })).toContainText("Ready");
    return tab;
  }

  /** The second click comes only once the page has `moved`, as it does under a person's slower hand. */
  async doubleClick(control: Locator, moved: () => Promise<void>) {
    await control.click();
    await moved();
    await this.page.mouse.down({ clickCount: 2 });
    await this.page.mouse.up({ clickCount: 2 });
  }

  /** Keeps the page's requests from the daemon until the returned function is called. */
  async delay(url: string) {
    let release = () => {};
    const released = new Promise<void>((resolve) => (release = resolve));
    await this.page.route(url, (route) => released.then(() => route.continue()));
    return release;
  }

  async rename(from: string, to: string) {
    await this.button(`Rename ${from}`).click();
    await this.page.getByLabel("New name").fill(to);
    await this.expectAccessible();
    await this.page.getByLabel("New name").press("Enter");
    await expect(this.button(`Rename ${to}`)).toBeFocused();
  }

  /** Through the menu, and then the page's tab if it is one. A phone's menu has them all. */
  async visit(name: string) {
    const onPhone = this.page.url().startsWith("https:");
    const section = (!onPhone && sectionOf(pageNamed(name))) || name;
    await this.menu.getByRole("link", { name: section }).click();
    if (section.toLowerCase() === name.toLowerCase()) return;
    await this.page.getByRole("navigation", { name: "Related pages" }).getByRole("link", { name }).click();
  }

  /** Goes to an address within the console, and waits until the page has its data. */
  async goTo(daemon: Daemon, route: string) {
    const left = await this.page.getByRole("main").elementHandle();
    const address = `${daemon.url}#/${route}`;
    if (this.page.url() !== address) {
      await this.page.goto(address);
      await left?.waitForElementState("hidden");
    }
    await expect(this.page.getByRole("heading", { level: 1 })).toBeAttached();
    await expect(this.page.locator(".loading")).toHaveCount(0);
  }

  /** Unfolds one of the merge panel's three ways. */
  async mergeWay(name: "Keep the branch" | "Merge by hand") {
    const way = this.page.getByRole("group", { name });
    await way.getByRole("heading", { name }).click();
    return way;
  }

  async reaches(state: string) {
    await expect(this.page.getByRole("main").getByRole("heading", { name: state, exact: true })).toBeVisible();
  }

  async type(text: string) {
    await this.input.fill(text);
    await this.input.press("Enter");
  }

  /** Says a clip hands-free, starting the call if there is none. */
  async say(clip: string) {
    const inCall = await this.button("Hang up").isVisible();
    if (inCall) await this.button("Mute").click();
    await this.openMicrophone(() => this.button(inCall ? "Unmute" : "Start call").click());
    await playClip(this.page, clip);
  }

  /** Starts a call and says a clip through Chromium's capture device, which may blur a word. */
  async sayThroughDevice(clip: string) {
    loadDevice(this.microphoneFile, clip);
    await this.button("Start call").click();
  }

  /** Presses, and returns once the whole clip has been sent. */
  async sayHolding(clip: string, press: () => Promise<void>) {
    await this.openMicrophone(press);
    await this.sent((await playClip(this.page, clip)) + 200);
  }

  async addProject(path: string, ownCommand = "") {
    await this.visit("Projects");
    await this.page.getByLabel("Folder of a git repository").fill(path);
    await this.button("Preview").click();
    await this.page.getByLabel("Add a check").fill(ownCommand);
    await this.button("Accept and add").click();
    await expect(this.page.getByRole("article")).toContainText(path);
  }

  /** Waits for the open task's state and for its call, which needs no banner there. */
  async calledBackTo(state: keyof typeof CALL_REASONS) {
    await expect(this.page.getByRole("heading", { name: state, exact: true })).toBeVisible();
    const task = /#\/tasks\/([\w-]+)/.exec(this.page.url())?.[1];
    const latest = () => this.traffic.received.findLast((sent) => sent.type === "callback" && sent.task === task);
    await expect.poll(latest, { intervals: [50] }).toMatchObject({ reason: CALL_REASONS[state] });
    await expect(this.notices.locator(`a[href$="${task}"]`)).toHaveCount(0);
  }

  /** Stops the page's animations, and so the moment for which a control that has moved takes no click. */
  async freezeTime() {
    const browser = await this.page.context().newCDPSession(this.page);
    await browser.send("Animation.setPlaybackRate", { playbackRate: 0 });
    return () => browser.send("Animation.setPlaybackRate", { playbackRate: 1 });
  }

  async expectAccessible() {
    // Axe cannot run in a sketch's frame, which allows no script.
    const axe = new AxeBuilder({ page: this.page }).exclude("iframe.sketch");
    // The other mode opens a page for each run, which only frames from other origins need.
    const { violations } = await axe
      .setLegacyMode()
      .options({ resultTypes: ["violations"] })
      .analyze();
    expect(violations.filter(({ impact }) => impact === "serious" || impact === "critical")).toEqual([]);
  }

  private async openMicrophone(open: () => Promise<void>) {
    await bypassDevice(this.page);
    await open();
    await this.sent(200);
  }

  /** Waits until this much more of the microphone has been sent. */
  private async sent(ms: number) {
    const until = this.traffic.microphoneMs + ms;
    await expect.poll(() => this.traffic.microphoneMs, { intervals: [50] }).toBeGreaterThan(until);
  }
}
