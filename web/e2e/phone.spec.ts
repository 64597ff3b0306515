import { X509Certificate } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { DevicesView, Invitation, Task } from "../src/wire";
import { deployPolicy } from "./support/asks";
import { scriptedAgent } from "./support/daemon";
import { DESKTOP_ADDRESS, HomeNetwork, PHONE_ADDRESS } from "./support/network";
import { launchPhone, PHONE, thumbOn } from "./support/phone";
import { MEND, startShop } from "./support/shop";
import { expect, test as base } from "./support/test";
import { Traffic } from "./support/traffic";
import { User } from "./support/user";
import { words } from "./support/words";

const test = base.extend<{ network: HomeNetwork }>({
  network: async ({ daemon }, use) => {
    const network = (daemon.network = await HomeNetwork.make());
    await use(network);
    await daemon.stop();
    network.remove();
  },
});

test.skip(process.platform !== "linux", "It needs network namespaces.");

test("a phone on another network stack pairs over TLS, works, comes back and is revoked", async ({
  daemon,
  network,
  microphoneFile,
}, info) => {
  daemon.configure(scriptedAgent([MEND, { run: "cat .env | wc -l" }]));
  await startShop(daemon, { "src/page.css": "body {}\n" }, { lan: true });
  const focus = await daemon.add({ kind: "focus", title: "Health" });
  const { links, ticket } = await daemon.request<Invitation>("pairing", {});
  const link = new URL(links[0]?.url ?? "");
  const authority = join(network.scratch, "wilco.crt");
  const certificate = await (await fetch(`${daemon.url}certificate`)).text();
  writeFileSync(authority, certificate);

  await test.step("the name is announced, and only a private address gets a handshake", async () => {
    expect(await network.phone.ask("resolve", link.hostname, PHONE_ADDRESS)).toBe(DESKTOP_ADDRESS);
    await network.desktop.ip("route add 203.0.113.0/24 dev wire");
    await network.phone.ip("address add 203.0.113.7/32 dev wifi");
    const from = (source: string) => network.phone.ask("handshake", link.origin, DESKTOP_ADDRESS, source, authority);
    expect([await from(PHONE_ADDRESS), await from("203.0.113.7")]).toEqual(["trusted", "no handshake"]);
    await network.phone.ip("address del 203.0.113.7/32 dev wifi");
  });

  const browser = await launchPhone(network, link.hostname, authority);
  const page = await (await browser.newContext(PHONE)).newPage();
  const traffic = new Traffic(page);
  const [user, thumb, main] = [new User(page, traffic, microphoneFile), await thumbOn(page), page.getByRole("main")];
  const faults: string[] = [];
  page.on("pageerror", ({ message }) => faults.push(message));
  page.on("response", (response) => response.status() === 403 && faults.push(new URL(response.url()).pathname));
  const endings = () => traffic.sent.flatMap((message) => (message.type === "talk_end" ? [message.action] : []));
  const session = () => traffic.received.find((message) => message.type === "ready")?.session;
  const setHidden = (hidden: boolean) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, hidden);
  const devices = () => daemon.request<DevicesView>("devices");

  try {
    await test.step("pairing", async () => {
      await page.goto(link.href);
      await expect(main).toContainText(new X509Certificate(certificate).fingerprint256.replaceAll(":", " "));
      await expect(page.getByLabel("Ticket")).toHaveValue(ticket);
      expect([page.url(), (await devices()).request]).toEqual([`${link.origin}/#/`, null]);
      await user.expectAccessible();
      const icons = await page.evaluate(async () => {
        const manifest = document.querySelector<HTMLLinkElement>("link[rel=manifest]")?.href ?? "";
        const { icons }: { icons: { src: string }[] } = await (await fetch(manifest)).json();
        const widthOf = async (src: string) => (await createImageBitmap(await (await fetch(src)).blob())).width;
        return Promise.all(icons.map(({ src }) => widthOf(src)));
      });
      expect(icons).toEqual([192, 512, 512]);
      await page.getByLabel("Name of this phone").fill("Pocket");
      await user.button("Pair").tap();
      const code = await page.locator(".pairing-code").innerText();
      const { request } = await devices();
      expect(request).toMatchObject({ name: "Pocket", address: PHONE_ADDRESS, code: code.replace(" ", "") });
      await daemon.request(`pairing/${request?.id}/answer`, { accept: true });
      await expect(user.button("Tap here to hear replies and callbacks")).toBeVisible();
    });

    await test.step("holding sends, and a slide, a lost touch or a lock cancels", async () => {
      await page.getByRole("combobox", { name: "Focus" }).selectOption("Health");
      await user.sayHolding("note", thumb.press);
      await thumb.slideUp(20);
      await thumb.lift();
      await expect(user.card("Note")).toContainText(words("dentist on Friday"));
      await traffic.heard(/dentist/i);
      await user.expectAccessible();
      await user.button("Add to Today").tap();
      await expect.poll(() => daemon.request("records?shelf=obligations")).toMatchObject([{ focus }]);

      await user.sayHolding("status", thumb.press);
      await thumb.slideAside();
      await expect(user.callBar).toContainText("Let go to cancel");
      await thumb.lift();
      for (const cut of [thumb.lose, () => setHidden(true).then(thumb.lift)]) {
        await thumb.press();
        await expect(page.getByRole("banner")).toContainText("Listening while you hold");
        await cut();
      }
      await setHidden(false);
      await user.sayHolding("today", () => user.button("Tap to talk").tap());
      await user.button("Send it").tap();
      await expect(user.conversation.locator(".from-user:not(.live)").last()).toContainText(words("on today"));
      await expect.poll(endings).toEqual(["send", "cancel", "cancel", "cancel", "send"]);
      await expect(user.conversation).not.toContainText(/status/i);
    });

    await test.step("the hint for holding stands clear of the captions", async () => {
      await user.visit("Today");
      await thumb.press();
      const [captions, hint] = [page.locator(".captions"), user.callBar.getByRole("status").locator("p")];
      await expect(hint).toBeVisible();
      const [above, below] = [await captions.boundingBox(), await hint.boundingBox()];
      expect(above && above.y + above.height).toBeLessThanOrEqual(below?.y ?? 0);
      await expect(page.getByRole("banner")).toContainText("Listening while you hold");
      await thumb.lose();
      await user.visit("Talk");
    });

    await test.step("a swipe up files the turn under a Focus item, however far down the list", async () => {
      const picker = page.locator(".focus-picker");
      const aimed = picker.locator("[data-aimed=true]");
      const list = page.getByRole("combobox", { name: "Focus" });
      const move = await daemon.add({ kind: "focus", title: "Move <b>house</b>" });
      for (const month of ["May", "June", "July", "August", "September", "October"]) {
        await daemon.add({ kind: "focus", title: `${month} release` });
      }
      await expect(list).toContainText("October release");

      const cancel = () => thumb.slideAside().then(thumb.lift);
      for (const cut of [cancel, thumb.lose, () => setHidden(true).then(thumb.lift)]) {
        await thumb.press();
        await expect(user.callBar).toContainText(/Send under “Health”.*Slide up to choose a Focus item/);
        await thumb.slideTo("October release");
        await expect(user.callBar).toContainText("Send under “October release”");
        await cut();
        await expect(picker).toBeHidden();
        await expect(list).toHaveValue(focus);
      }
      await setHidden(false);
      await expect.poll(() => endings().slice(6)).toEqual(["cancel", "cancel", "cancel"]);

      await user.sayHolding("note", thumb.press);
      await thumb.slideTo("Hold here for 4 more");
      await expect(aimed).toHaveText("Health");
      await thumb.slideTo("Move <b>house</b>");
      await expect(aimed).toHaveText("Move <b>house</b>");
      await user.expectAccessible();
      const before = traffic.sent.length;
      await thumb.lift();
      await expect(user.card("Note")).toContainText(words("dentist on Friday"));
      const sent = traffic.sent.slice(before).filter(({ type }) => type === "about" || type === "talk_end");
      expect(sent).toMatchObject([{ focus: move }, { action: "send" }]);
      await user.button("Add to Today").tap();
      await expect.poll(() => daemon.request("records?shelf=obligations")).toMatchObject([{ focus: move }, { focus }]);
      await expect(list).toHaveValue(move);
    });

    await test.step("Focus items open from Today and from their list, and memory is read", async () => {
      await user.visit("Today");
      await main.getByRole("link", { name: "Move <b>house</b>" }).first().tap();
      await expect(main.getByRole("heading", { level: 1 })).toHaveText("Move <b>house</b>");
      await main.getByRole("button", { name: /^Actions for.*dentist/i }).tap();
      await expect(user.row("dentist").getByRole("button", { name: "Edit" })).toBeVisible();
      await expect(main.getByRole("button", { name: /forget/i })).toHaveCount(0);
      await user.expectAccessible();
      await main.getByRole("textbox").fill("Nothing is broken");
      await main.getByRole("textbox").press("Enter");
      await expect
        .poll(() => daemon.request("records?shelf=expectations"))
        .toMatchObject([{ title: "Nothing is broken" }]);

      await user.visit("Focus");
      await expect(user.row("Health")).toContainText("1 open");
      await user.expectAccessible();
      await user.row("Health").getByRole("link").tap();
      await user.button("Talk about it").tap();
      await expect(page.getByRole("combobox", { name: "Focus" })).toHaveValue(focus);

      await user.visit("Memory");
      await expect(main).toContainText("Nothing remembered yet");
      await daemon.add({ kind: "memory", about: "preference", text: "Keep commits small" });
      await daemon.add({
        kind: "memory",
        about: "fact",
        project: "shop",
        text: "Unchecked",
        source: { origin: "agent" },
      });
      await daemon.add({ kind: "memory", about: "decision", project: "shop", text: "Prices include tax" });
      await expect(main.getByRole("listitem")).toHaveText([
        /^Prices include tax.*shop/,
        /^Keep commits small.*About you/,
      ]);
      await expect(main.getByRole("button")).toHaveCount(0);
      await user.expectAccessible();
      expect(faults).toEqual([]);
      await user.visit("Talk");
    });

    await test.step("an interview's pack is signed, an S2 answered and the diff read, but nothing is merged", async () => {
      for (const [said, asked] of [
        ["I want a change", "What should change"],
        ["Redesign the whole greeting system from scratch", "How will you know"],
        ["It says hello", "Where may it"],
      ] as const) {
        await user.type(said);
        await expect(user.conversation).toContainText(asked);
      }
      // A press that takes the focus from the message box must not move what it lands on.
      await user.button("Anywhere").click();
      await expect(user.conversation).toContainText("What limits");
      await user.type("That's all");
      await user.button("That's right").tap();
      await expect(user.card("Decision pack").locator(".card-answers button")).toHaveText([
        "Decline",
        "Sign and start",
      ]);
      // The second half of a double tap answers nothing, and a signature straight after the last tap would be one.
      await user.button("Decline").dispatchEvent("click", { detail: 2 });
      await traffic.heard(/Shall I start/);
      await user.button("Sign and start").tap();
      await expect(user.card("Approval")).toContainText("wc -l");
      await user.button("Allow once").press("Enter");
      await traffic.heard(/ready for your review/i);
      await user.visit("Today");
      await expect(user.zone("Yours to do")).toContainText(/dentist/i);
      await user.expectAccessible();
      await user.visit("Tasks");
      await main.getByRole("link", { name: /Redesign the whole greeting/ }).tap();
      await expect(main.getByRole("table", { name: "greeting.txt" })).toContainText(/helo.*hello/);
      await user.expectAccessible();
      await user.button("Approve").tap();
      await expect(main).toContainText("Merging is done on the desktop");
      await expect(main.getByRole("button", { name: /merge/i })).toHaveCount(0);
      expect(faults).toEqual([]);

      const [{ id }] = await daemon.request<[Task]>("tasks");
      const merge = `/v1/tasks/${id}/merge`;
      await page.evaluate((path) => {
        const headers = { Authorization: `Bearer ${localStorage.getItem("wilco.credential")}` };
        return fetch(path, { method: "POST", headers });
      }, merge);
      await expect.poll(() => faults).toEqual([merge]);
      expect(await daemon.refusedMerges()).toHaveLength(1);
      faults.length = 0;
    });

    await test.step("a program's ask is heard and answered", async () => {
      daemon.setPolicy(deployPolicy("local"));
      const exit = daemon.ask("deploy.site", "--description", "Deploy the shop");
      await expect(user.card("A program asks")).toContainText(/has not checkedDeploy the shop.*Production is live/);
      await traffic.heard(/Deploy the shop/);
      await user.expectAccessible();
      await user.button("Allow once").tap();
      expect([await exit, faults]).toEqual([0, []]);
    });

    await test.step("the session, its words and the draft outlast a new address, and a reload while out of reach", async () => {
      await user.visit("Talk");
      await user.input.fill("Status");
      const [before, sockets] = [session(), traffic.sockets];
      await network.phone.ip("link set wifi down", "address flush dev wifi");
      await expect(user.notices).toContainText("out of reach");
      await network.phone.ip("address add 192.168.77.9/24 dev wifi", "link set wifi up");
      await expect(user.notices).not.toContainText("out of reach");
      expect(traffic.sockets).toBeGreaterThan(sockets);
      await expect.poll(session).toBe(before);
      const opening = user.conversation.locator(".from-user", { hasText: "I want a change" });
      await expect(opening).toHaveCount(1);

      await network.phone.ip("link set wifi down");
      await page.reload();
      await expect(page.getByRole("heading")).toHaveText("Wilco is out of reach");
      const kept = await page.evaluate(async () => (await (await caches.open("offline")).keys()).map(({ url }) => url));
      expect(kept.filter((url) => !/offline\.|icon\.svg/.test(url))).toEqual([]);
      await network.phone.ip("link set wifi up");
      await expect(user.input).toHaveValue("Status");
      await expect(opening).toHaveCount(1);
      await expect(user.conversation).toContainText(/That's all.*Shall I start/);
      await user.expectAccessible();
      await user.button("Send").tap();
      await traffic.heard(/./);
      expect(session()).toBe(before);
    });

    await test.step("revoking drops it", async () => {
      await user.input.fill("Unsent words");
      await user.visit("Phone");
      await expect(main).toContainText("Paired with Wilco as Pocket");
      await user.expectAccessible();
      const sockets = traffic.sockets;
      await daemon.request(`devices/${(await devices()).devices[0]?.id}/revoke`, {});
      await expect(main).toContainText("This phone is no longer paired");
      const stored = await page.evaluate(() => JSON.stringify([{ ...sessionStorage }, { ...localStorage }]));
      expect(stored).not.toMatch(/Unsent|wilco\.session/);
      await page.reload();
      await expect(user.button("Pair")).toBeDisabled();
      const credential = await page.evaluate(() => localStorage.getItem("wilco.credential"));
      expect([traffic.sockets, credential, faults]).toEqual([sockets, null, []]);
    });
  } finally {
    writeFileSync(info.outputPath("socket.log"), traffic.log.join("\n"));
    await browser.close();
  }
});
