/** Times a run. It starts at the first step, since that one also compiles. */
export class Stopwatch {
  #start: number | undefined;

  /** Returns nothing until enough steps have been timed. */
  secondsAStep(step: number): number | undefined {
    const elapsed = (performance.now() - (this.#start ??= performance.now())) / 1000;
    return (step >= 3 && elapsed > 0.5) || elapsed > 3 ? elapsed / (step - 1) : undefined;
  }
}

export function duration(seconds: number): string {
  if (seconds < 90) return `${Math.max(1, Math.round(seconds))} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
