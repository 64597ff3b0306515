import { execFile, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { connect, createServer, type Server } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

export const DESKTOP_ADDRESS = "192.168.77.1";
export const PHONE_ADDRESS = "192.168.77.2";

const INSIDE = join(import.meta.dirname, "inside-network.mjs");

/** Starts a program, and waits for its first output. It ends when its input is closed, as it is if the test dies. */
async function started([program = "", ...words]: string[]) {
  const child = spawn(program, words, { stdio: ["pipe", "pipe", "inherit"] });
  const [first] = await Promise.race([once(child.stdout, "data"), once(child, "exit")]);
  if (!Buffer.isBuffer(first))
    throw new Error(`${program} failed. Allow unprivileged user namespaces, then try again.`);
  return child;
}

class Namespace {
  /** The words that run a program in it. */
  readonly enter: string[];

  static async make(unshare: string[]) {
    return new Namespace(await started([...unshare, "sh", "-c", "echo; exec cat"]));
  }

  private constructor(readonly holder: ChildProcess) {
    this.enter = ["nsenter", `--target=${holder.pid}`, "--user", "--net", "--preserve-credentials"];
  }

  async run(...words: string[]) {
    const env = { PATH: "/usr/sbin:/usr/bin:/sbin:/bin" };
    return (await promisify(execFile)("nsenter", [...this.enter.slice(1), ...words], { env })).stdout.trim();
  }

  async ip(...commands: string[]) {
    for (const command of commands) await this.run("ip", ...command.split(" "));
  }

  /** Runs one of the jobs of `inside-network.mjs`. */
  ask(...job: string[]) {
    return this.run(process.execPath, INSIDE, ...job);
  }
}

/** Two network namespaces, joined by a cable and by nothing else. It needs no privileges. */
export class HomeNetwork {
  readonly scratch = mkdtempSync(join(tmpdir(), "wilco-network-"));
  private relayed?: { inside: ChildProcess; outside: Server };

  static async make() {
    const desktop = await Namespace.make(["unshare", "--user", "--map-root-user", "--net"]);
    const phone = await Namespace.make([...desktop.enter, "unshare", "--net"]);
    await desktop.ip(`link add name wire type veth peer name wifi netns ${phone.holder.pid}`);
    await desktop.ip("link set lo up", `address add ${DESKTOP_ADDRESS}/24 dev wire`, "link set wire up");
    await phone.ip("link set lo up", `address add ${PHONE_ADDRESS}/24 dev wifi`, "link set wifi up");
    return new HomeNetwork(desktop, phone);
  }

  private constructor(
    readonly desktop: Namespace,
    readonly phone: Namespace,
  ) {}

  /** Joins this loopback port to the same one on the desktop, through a socket file. */
  async relay(port: number) {
    if (this.relayed) return;
    const file = join(this.scratch, "relay");
    const inside = await started([...this.desktop.enter, process.execPath, INSIDE, "relay", file, `${port}`]);
    const outside = createServer((near) => {
      const far = connect(file).on("error", () => near.destroy());
      near
        .on("error", () => far.destroy())
        .pipe(far)
        .pipe(near);
    });
    await once(outside.listen(port, "127.0.0.1"), "listening");
    this.relayed = { inside, outside };
  }

  remove() {
    this.relayed?.outside.close();
    for (const child of [this.relayed?.inside, this.phone.holder, this.desktop.holder]) child?.stdin?.end();
    rmSync(this.scratch, { recursive: true, force: true });
  }
}
