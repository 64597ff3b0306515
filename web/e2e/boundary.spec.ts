import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Project } from "../src/wire";
import { scriptedAgent } from "./support/daemon";
import { MEND, startShop } from "./support/shop";
import { expect, test } from "./support/test";

test("a host is allowed for the project on its card, stands on the next pack, and is removed", async ({
  daemon,
  user,
  page,
}) => {
  const service = createServer((_, answer) => answer.end("hello")).listen(0, "127.0.0.1");
  await once(service.unref(), "listening");
  const host = `localhost:${(service.address() as AddressInfo).port}`;
  const plant = `python3 -c 'open(".gitlab-ci.yml", "w")'`;
  daemon.configure(scriptedAgent([{ run: `curl --noproxy '' http://${host}/` }, { run: plant }, MEND]));
  await startShop(daemon);
  await user.openSilent(daemon);
  const pack = { project: "shop", goal: "Mend the greeting", acceptance: ["It says hello"] };
  const { id } = await daemon.request<{ id: string }>("tasks", pack);
  await user.goTo(daemon, `tasks/${id}`);
  await expect(user.card("Approval")).toContainText(`covers every connection to ${host}`);
  await user.expectAccessible();
  await user.button("Allow for this project").press("Enter");
  await user.calledBackTo("Ready for your review");
  await expect(user.zone("It changes the settings of git, an editor, an agent or CI")).toContainText(".gitlab-ci.yml");

  await daemon.request("packs", pack);
  await user.visit("Talk");
  await expect(user.card("Decision pack")).toContainText(
    new RegExp(`boundary is proven.*Hosts that it can reach.*${host}`),
  );

  await user.visit("Projects");
  await page.getByText("Allowed in advance").click();
  await user.expectAccessible();
  await user.button(`Remove ${host}`).press("Enter");
  await expect.poll(async () => (await daemon.request<Project[]>("projects"))[0]?.terms.hosts).toEqual([]);
});
