// heddle draws on white. Each of its colours is taken for a role, which the theme then colours.

type Hue = "grey" | "red" | "amber" | "green" | "blue";

const NAMED = new Map([
  ["white", "#ffffff"],
  ["black", "#000000"],
]);

function hueOf(red: number, green: number, blue: number): Hue {
  const most = Math.max(red, green, blue);
  const least = Math.min(red, green, blue);
  // A pale tint has little room for colour, so less of it counts.
  if (most - least < (least > 210 ? 16 : 48)) {
    return "grey";
  }
  if (most === red) {
    return green - least > (most - least) / 4 ? "amber" : "red";
  }
  return most === green ? "green" : "blue";
}

/** "none", "paper", or a hue with "-ink" or "-tint". */
export function roleOf(colour: string): string {
  const channels = /^#(..)(..)(..)$/.exec(NAMED.get(colour) ?? colour)?.slice(1);
  const [red, green, blue] = channels?.map((each) => parseInt(each, 16)) ?? [];
  if (red === undefined || green === undefined || blue === undefined) {
    return ["none", "transparent"].includes(colour) ? "none" : "grey-ink";
  }
  const least = Math.min(red, green, blue);
  return least === 255 ? "paper" : `${hueOf(red, green, blue)}-${least > 140 ? "tint" : "ink"}`;
}
