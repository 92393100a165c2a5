// Serves the page on loopback, and checks what Chromium shows under each graphics API.
// usage: node check.js CHROMIUM FOLDER_FOR_PICTURES FOLDER_OF_SHADERS

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { PNG } from "pngjs";
import sirv from "sirv";
import { checkShaders } from "./shaders.js";

const [executablePath, pictures, shaders] = process.argv.slice(2);
const SOFTWARE_RENDERING = [
  "--enable-unsafe-webgpu",
  "--enable-unsafe-swiftshader",
  "--use-angle=swiftshader",
  // Without these two, a WebGPU canvas is drawn and never shown.
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-webgpu-adapter=swiftshader",
];
const SKY = [7, 0, 16];

/**
 * The share of a part of the picture whose pixels pass a test.
 * @param {PNG} picture
 * @param {number[]} part left, top, right and bottom, from 0 to 1
 * @param {(rgb: number[]) => boolean} test
 */
function share({ data, width, height }, [left, top, right, bottom], test) {
  let [passed, all] = [0, 0];
  for (let y = Math.round(top * height); y < bottom * height; y++) {
    for (let x = Math.round(left * width); x < right * width; x++, all++) {
      const start = (y * width + x) * 4;
      passed += Number(test([...data.subarray(start, start + 3)]));
    }
  }
  return passed / all;
}

/**
 * Opens the page a moment after its knockout.
 * @param {import("playwright-core").Browser} browser
 * @param {string} origin
 * @param {string} api
 * @param {string} tier
 */
async function shoot(browser, origin, api, tier) {
  const page = await browser.newPage({ viewport: { width: 640, height: 360 } });
  /** @type {string[]} */
  const complaints = [];
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => {
    const isAdvice = message.text().includes("Performance");
    if (["warning", "error"].includes(message.type()) && !isAdvice) complaints.push(message.text());
  });
  if (api === "WebGL2") await page.addInitScript("delete Navigator.prototype.gpu");
  await page.goto(`${origin}/?tier=${tier}&still=2.9`);
  const status = page.locator("output", { hasNotText: "Loading" });
  const shown = await status.textContent({ timeout: 120_000 });
  const path = join(pictures, `${api}-${tier}.png`);
  const picture = PNG.sync.read(await page.screenshot({ path, timeout: 120_000 }));
  await page.close();
  assert.deepEqual({ shown, complaints }, { shown: `${api}, ${tier}`, complaints: [] });
  return picture;
}

/**
 * @param {string} name
 * @param {PNG} picture
 */
function checkArena(name, picture) {
  const corner = [0, 0, 0.2, 0.3];
  const found = {
    sky: share(picture, corner, (rgb) => rgb.every((it, i) => Math.abs(it - SKY[i]) < 4)),
    rain: share(picture, corner, ([red, , blue]) => blue > 40 && blue > red),
    gold: share(picture, [0.3, 0.2, 0.7, 0.8], ([red, , blue]) => red > 200 && blue < red - 40),
  };
  console.log(name, found);
  assert.ok(found.sky > 0.3 && found.rain > 0.005 && found.gold > 0.02, `${name} looks wrong`);
}

const server = createServer(sirv(join(import.meta.dirname, "page"))).listen(0, "127.0.0.1");
await once(server, "listening");
const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
const origin = `http://127.0.0.1:${port}`;
const browser = await chromium.launch({ executablePath, args: SOFTWARE_RENDERING });
try {
  await checkShaders(browser, origin, shaders);
  checkArena("WebGPU with kernels", await shoot(browser, origin, "WebGPU", "ultra"));
  const onWebGpu = await shoot(browser, origin, "WebGPU", "medium");
  const onWebGl = await shoot(browser, origin, "WebGL2", "medium");
  checkArena("WebGL2", onWebGl);
  const apart = onWebGl.data.reduce((sum, it, i) => sum + Math.abs(it - onWebGpu.data[i]), 0);
  const difference = apart / onWebGl.data.length;
  console.log(`On one tier, the two APIs differ by ${difference.toFixed(3)} of 255 on average.`);
  assert.ok(difference < 1, "the two APIs show different pictures");
} finally {
  await browser.close();
  server.close();
}
