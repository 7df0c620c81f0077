// The little that the extension must know of C source.

export function isSourceFile(file: string): boolean {
  return /\.[chi]$/.test(file) && !file.includes("/heddle-out/");
}

/** A guess at whether the file is a program by itself. */
export function definesMain(text: string): boolean {
  return /^\s*((int|void)\s+)?main\s*\([^;{]*\{/m.test(text);
}

/** Why `reason` can't stand in a suppression comment, or undefined if it can. */
export function faultOfReason(reason: string): string | undefined {
  if (!/[\p{L}\p{N}]/u.test(reason)) {
    return "A suppression needs a reason, in words.";
  }
  if (/[\r\n]|\*\/|\/\*/.test(reason)) {
    return "A reason is one line, with no /* or */.";
  }
  return /(\\|\?\?\/)\s*$/.test(reason)
    ? "A backslash at the end would pull the next line into the comment."
    : undefined;
}
