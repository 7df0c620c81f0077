// Turning heddle's words into text that the editor shows as it is.

/** Undoes the escapes of a SARIF message, and drops the sentences that are only a link. */
export function plainMessage(message: string): string {
  const text = message.replace(/ See \[(the other side|side \d+)\]\(\d+\)\./g, "");
  // heddle escapes brackets only in a message that could be taken for a link.
  const unescaped = text.includes("\\](") ? text.replace(/\\([[\]\\])/g, "$1") : text;
  return unescaped.replace(/([{}])\1/g, "$1");
}

/** A notification takes `[text](command:…)` for a link, and a label takes `$(name)` for an icon. */
export function inert(text: string): string {
  return text.replace(/([\]$])\(/g, "$1\u200b(");
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.!?]$/.test(text) ? "" : ".");
}

export function causeOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
