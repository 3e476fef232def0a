// For the tests: the real Socket.IO client, which prints what it hears and emits what it reads, as JSON lines.
import { createInterface } from "node:readline";
import { io } from "socket.io-client";

const [url, options] = process.argv.slice(2);
const socket = io(url, JSON.parse(options));
const print = (...event) => process.stdout.write(`${JSON.stringify(event)}\n`);

socket.onAny(print);
socket.on("connect", () => print("connect", socket.io.engine.transport.name));
socket.on("connect_error", (error) => print("connect_error", error.message));
socket.on("disconnect", (reason) => print("disconnect", reason));
socket.io.on("open", () => socket.io.engine.on("upgrade", ({ name }) => print("upgrade", name)));

for await (const line of createInterface({ input: process.stdin })) {
  socket.emit(...JSON.parse(line), () => print("sent"));
}
process.exit(0);
