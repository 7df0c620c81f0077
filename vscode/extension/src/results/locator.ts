// Finds the file on this machine that a URI of a log or a graph stands for.
//
// Invariant: for a log from elsewhere, that is a regular file within the repository, whatever the
// URI says and wherever a symbolic link leads.
import * as fs from "node:fs";
import * as path from "node:path";

const MOST_FOLDERS_DROPPED = 32;

export function isWithin(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative !== ".." && !relative.startsWith("../") && !path.isAbsolute(relative);
}

export function realPath(file: string): string | undefined {
  try {
    return fs.realpathSync.native(file);
  } catch {
    return undefined;
  }
}

/** The folder and those above it, nearest first. */
export function upwardFrom(folder: string): string[] {
  const parent = path.dirname(folder);
  return parent === folder ? [folder] : [folder, ...upwardFrom(parent)];
}

/** The path in a `file:` or relative URI. */
export function pathOfUri(uri: string): string {
  const encoded = uri.replace(/^file:(\/\/[^/]*)?/i, "");
  try {
    return decodeURIComponent(encoded);
  } catch {
    return encoded;
  }
}

export class Locator {
  private readonly realFolder: string;
  private readonly repository: string;
  private readonly known = new Map<string, string | undefined>();

  /** `folder` is spelled as the editor spells it, and so are the files below it that are found. */
  constructor(
    private readonly folder: string,
    private readonly origin: "here" | "elsewhere",
  ) {
    this.realFolder = realPath(folder) ?? folder;
    const above = upwardFrom(this.realFolder).filter((each) => each !== "/");
    this.repository =
      above.find((each) => fs.existsSync(path.join(each, ".git"))) ?? this.realFolder;
  }

  find(name: string): string | undefined {
    if (!this.known.has(name)) {
      const file = this.guesses(name)
        .map((guess) => this.accept(guess))
        .find((found) => found !== undefined);
      this.known.set(name, file);
    }
    return this.known.get(name);
  }

  private guesses(name: string): string[] {
    const direct = path.resolve(this.repository, name);
    if (this.origin === "here" || path.isAbsolute(name)) {
      return [direct];
    }
    // The other checkout may have begun at another level, so leading folders are dropped in turn.
    const parts = name.split("/");
    const tails = parts.slice(0, MOST_FOLDERS_DROPPED).map((_, i) => parts.slice(i).join("/"));
    return tails.flatMap((tail) => [
      path.join(this.repository, tail),
      path.join(this.realFolder, tail),
    ]);
  }

  private accept(guess: string): string | undefined {
    const real = realPath(guess);
    if (!real || !fs.statSync(real, { throwIfNoEntry: false })?.isFile()) {
      return undefined;
    }
    if (isWithin(this.realFolder, real)) {
      return path.join(this.folder, path.relative(this.realFolder, real));
    }
    return this.origin === "here" || isWithin(this.repository, real) ? real : undefined;
  }
}
