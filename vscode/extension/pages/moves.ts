// Where a key leads in a witness. `threads` names the thread of each step.

/** The lanes, with each thread after the one that started it. */
export function lanesOf(threads: string[]): string[] {
  return [...new Set(threads)].sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
}

function alongThread(threads: string[], current: number, direction: number): number {
  const thread = threads[current] ?? "";
  const found =
    direction > 0
      ? threads.indexOf(thread, current + 1)
      : threads.slice(0, current).lastIndexOf(thread);
  return found < 0 ? current : found;
}

/** To where the neighbouring thread stands now, or to its first step if it has taken none. */
function acrossLanes(threads: string[], current: number, direction: number): number {
  const lanes = lanesOf(threads);
  const thread = lanes[lanes.indexOf(threads[current] ?? "") + direction];
  if (thread === undefined) {
    return current;
  }
  const earlier = threads.lastIndexOf(thread, current);
  return earlier < 0 ? threads.indexOf(thread) : earlier;
}

/** Undefined for a key that has no meaning here. */
export function stepAfterKey(
  threads: string[],
  current: number,
  { key, shiftKey }: { key: string; shiftKey: boolean },
): number | undefined {
  const last = threads.length - 1;
  switch (key) {
    case "ArrowDown":
      return shiftKey ? alongThread(threads, current, 1) : Math.min(current + 1, last);
    case "ArrowUp":
      return shiftKey ? alongThread(threads, current, -1) : Math.max(current - 1, 0);
    case "ArrowRight":
      return acrossLanes(threads, current, 1);
    case "ArrowLeft":
      return acrossLanes(threads, current, -1);
    case "Home":
      return 0;
    case "End":
      return last;
    default:
      return undefined;
  }
}
