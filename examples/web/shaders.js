// Gives Chromium's own compilers every shader that the tests of portability have left in a folder.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/**
 * Runs in the page, and returns each complaint.
 * @param {string[][]} shaders a name and a text for each
 */
async function compile(shaders) {
  const device = await (await navigator.gpu.requestAdapter())?.requestDevice();
  const gl = new OffscreenCanvas(1, 1).getContext("webgl2");
  if (!device || !gl) return ["WebGPU or WebGL2 is missing"];
  const complaints = shaders.map(async ([name, code]) => {
    if (name.endsWith(".wgsl")) {
      const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
      const errors = messages.filter((it) => it.type === "error");
      return errors.map((it) => `${name}:${it.lineNum}: ${it.message}`);
    }
    const shader = gl.createShader(name.endsWith(".vert") ? gl.VERTEX_SHADER : gl.FRAGMENT_SHADER);
    if (!shader) return [`${name}: the context is lost`];
    gl.shaderSource(shader, code);
    gl.compileShader(shader);
    const isSound = gl.getShaderParameter(shader, gl.COMPILE_STATUS);
    return isSound ? [] : [`${name}: ${gl.getShaderInfoLog(shader)}`];
  });
  return (await Promise.all(complaints)).flat();
}

/**
 * @param {import("playwright-core").Browser} browser
 * @param {string} origin
 * @param {string} folder
 */
export async function checkShaders(browser, origin, folder) {
  const shaders = readdirSync(folder)
    .filter((name) => /\.(wgsl|vert|frag)$/.test(name))
    .map((name) => [name, readFileSync(join(folder, name), "utf8")])
    // Only a native device is given 64-bit atomics.
    .filter(([, text]) => !/\bu64\b/.test(text));
  const page = await browser.newPage();
  // Any page of the origin will do: WebGPU needs a secure context.
  await page.goto(`${origin}/main.js`);
  assert.deepEqual(await page.evaluate(compile, shaders), []);
  await page.close();
  const wgsl = shaders.filter(([name]) => name.endsWith(".wgsl")).length;
  assert.ok(wgsl > 100 && shaders.length > wgsl + 100, `too few shaders in ${folder}`);
  console.log(`Chromium accepts ${wgsl} WGSL and ${shaders.length - wgsl} GLSL shaders.`);
}
