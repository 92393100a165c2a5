// Plays a short fight over and over. `?tier=low` picks a tier, and `?still=3` shows that moment alone.

import init, { Arena } from "./built/mizzle_web.js";

const ROUND_SECONDS = 6;
const FIGHT = [
  { time: 0.6, event: "hit", x: -1.5 },
  { time: 1.2, event: "block", x: 1 },
  { time: 1.8, event: "hit", x: 1.8 },
  { time: 2.6, event: "ko", x: 0 },
];

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const status = /** @type {HTMLOutputElement} */ (document.querySelector("output"));
const query = new URLSearchParams(location.search);

/** @returns {Promise<number>} the time of the next frame, in seconds */
const nextFrame = () => new Promise((resolve) => requestAnimationFrame((ms) => resolve(ms / 1000)));

function fitCanvas() {
  canvas.width = Math.max(1, canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.max(1, canvas.clientHeight * devicePixelRatio);
}

async function load() {
  const [response] = await Promise.all([fetch("built/arena.fxpack"), init()]);
  const pack = new Uint8Array(await response.arrayBuffer());
  const arena = await Arena.open(canvas, pack, query.get("tier"));
  for (let done = 0; done < 1; done = arena.load()) {
    status.value = `Loading: ${Math.round(done * 100)}%`;
    await nextFrame();
  }
  return arena;
}

/**
 * Plays the fight from one time to another.
 * @param {Arena} arena
 * @param {number} from
 * @param {number} to
 */
function advance(arena, from, to) {
  arena.update(to - from);
  for (const { time, event, x } of FIGHT) {
    if (Math.floor((to - time) / ROUND_SECONDS) > Math.floor((from - time) / ROUND_SECONDS)) {
      arena.trigger(event, x);
    }
  }
}

async function play() {
  fitCanvas();
  const arena = await load();
  if (query.has("still")) {
    for (let frame = 0; frame < Math.min(Number(query.get("still")), 60) * 60; frame++) {
      advance(arena, frame / 60, (frame + 1) / 60);
    }
    arena.draw();
    status.value = arena.status();
    return;
  }
  addEventListener("resize", fitCanvas);
  canvas.addEventListener("pointerdown", ({ clientX }) => {
    arena.trigger("hit", ((clientX - innerWidth / 2) / innerHeight) * 8.6);
  });
  const start = await nextFrame();
  for (let time = 0; ; ) {
    const now = (await nextFrame()) - start;
    advance(arena, time, now);
    arena.draw();
    status.value = arena.status();
    time = now;
  }
}

play().catch((error) => {
  status.value = `Stopped: ${error.message}`;
  throw error;
});
