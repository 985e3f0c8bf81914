// Clouds of points to train on. A cloud has x and y for each point in turn.

/** What is shown of the plane lies within this of the origin. */
export const REACH = 2.5;

const bell = (): number => Math.sqrt(-2 * Math.log(1 - Math.random())) * Math.cos(2 * Math.PI * Math.random());

export function scattered(x: number, y: number): number[] {
  return [x + 0.08 * bell(), y + 0.08 * bell()];
}

/** The curve takes a number from 0 to 1, and returns a radius and a number of turns. */
function polar(curve: (u: number) => [number, number]): number[] {
  return Array.from({ length: 1600 }, (_, i) => curve(i / 1600)).flatMap(([radius, turns]) =>
    scattered(radius * Math.cos(2 * Math.PI * turns), radius * Math.sin(2 * Math.PI * turns)),
  );
}

export const CLOUDS: Record<string, () => number[]> = {
  "Eight blobs": () => polar((u) => [1.6, Math.floor(8 * u) / 8]),
  Ring: () => polar((u) => [1.5, u]),
  Spiral: () => polar((u) => [0.4 + 1.5 * Math.sqrt(u), 1.5 * Math.sqrt(u)]),
  "Draw your own": () => [],
};
