// The jobs that have to run inside one of the test's network namespaces.
import { Buffer } from "node:buffer";
import { createSocket } from "node:dgram";
import { readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import process from "node:process";
import { setInterval } from "node:timers";
import { connect as connectTls } from "node:tls";

const MDNS = { group: "224.0.0.251", port: 5353 };
const finish = (answer) => process.stdout.write(answer, () => process.exit());

const jobs = {
  relay(file, port) {
    createServer((near) => {
      const far = connect(Number(port), "127.0.0.1").on("error", () => near.destroy());
      near
        .on("error", () => far.destroy())
        .pipe(far)
        .pipe(near);
    }).listen(file, () => process.stdout.write("listening"));
    process.stdin.on("end", () => process.exit()).resume();
  },

  /** Asks multicast DNS for a name's IPv4 address, until it is answered. */
  resolve(name, from) {
    const labels = name.split(".").flatMap((label) => [label.length, ...Buffer.from(label)]);
    const query = Buffer.from([0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, ...labels, 0, 0, 1, 0, 1]);
    const socket = createSocket({ type: "udp4", reuseAddr: true }).on("message", (packet) => {
      // Type A, class IN with or without the cache-flush bit, a lifetime, and four bytes of address.
      const [, address] = /0001[08]001.{8}0004(.{8})/.exec(packet.toString("hex")) ?? [];
      if (address && packet.includes(name.split(".")[0])) finish(Buffer.from(address, "hex").join("."));
    });
    socket.bind(MDNS.port, () => {
      socket.addMembership(MDNS.group, from);
      socket.setMulticastInterface(from);
      const ask = () => socket.send(query, MDNS.port, MDNS.group);
      ask();
      setInterval(ask, 1000);
    });
  },

  /** Says how far a connection from this address gets. */
  handshake(url, host, localAddress, authority) {
    const { hostname: servername, port } = new globalThis.URL(url);
    let reached = "no connection";
    connectTls({ host, port: Number(port), localAddress, servername, ca: readFileSync(authority) })
      .on("connect", () => (reached = "no handshake"))
      .on("secureConnect", () => finish("trusted"))
      .on("error", () => finish(reached));
  },
};

const [job, ...words] = process.argv.slice(2);
jobs[job](...words);
