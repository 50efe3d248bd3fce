import type { Browser } from "playwright-core";

/** Two pixels are the same if no channel differs by more than this, out of 255. */
const CHANNEL_SLACK = 4;

/** Runs in the browser. It is text so that no bundler rewrites it. */
const COMPARE = `async (urls, slack) => {
  const images = await Promise.all(urls.map(async (url) => {
    const image = Object.assign(new Image(), { src: url });
    await image.decode();
    return image;
  }));
  const { width, height } = images[0];
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  const [a, b] = images.map((image) => {
    pen.fillStyle = "white";
    pen.fillRect(0, 0, width, height);
    pen.drawImage(image, 0, 0);
    return pen.getImageData(0, 0, width, height);
  });
  let different = 0;
  for (let at = 0; at < a.data.length; at += 4) {
    const gap = (channel) => Math.abs(a.data[at + channel] - b.data[at + channel]);
    const differs = Math.max(gap(0), gap(1), gap(2)) > slack;
    const faded = 192 + (a.data[at + 1] >> 2);
    a.data[at] = differs ? 255 : faded;
    a.data[at + 1] = a.data[at + 2] = differs ? 0 : faded;
    if (differs) different++;
  }
  pen.putImageData(a, 0, 0);
  return { fraction: different / (width * height), picture: canvas.toDataURL().split(",")[1] };
}`;

/** The fraction of pixels that differ between two PNGs of one size, and a picture with those in red. */
export async function comparePixels(browser: Browser, pngs: [Buffer, Buffer]) {
  // In a context of its own, out of reach of the scripts of the page under test.
  const page = await browser.newPage();
  const urls = pngs.map((png) => `data:image/png;base64,${png.toString("base64")}`);
  const { fraction, picture } = await page.evaluate<{ fraction: number; picture: string }>(
    `(${COMPARE})(${JSON.stringify(urls)}, ${CHANNEL_SLACK})`,
  );
  return { fraction, difference: Buffer.from(picture, "base64") };
}

/** Undefined for anything but a PNG. */
export function pngSize(png: Buffer): { width: number; height: number } | undefined {
  if (png.length < 24 || png.toString("latin1", 1, 4) !== "PNG") return undefined;
  return { width: png.readUInt32BE(16), height: png.readUInt32BE(20) };
}
