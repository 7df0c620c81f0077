// Reading JSON that anyone may have written: what is absent or of another type is undefined.

export function member(value: unknown, ...keys: (string | number)[]): unknown {
  for (const key of keys) {
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, key)) {
      return undefined;
    }
    value = (value as Record<string | number, unknown>)[key];
  }
  return value;
}

export function stringAt(value: unknown, ...keys: (string | number)[]): string | undefined {
  const found = member(value, ...keys);
  return typeof found === "string" ? found : undefined;
}

export function listAt(value: unknown, ...keys: (string | number)[]): unknown[] {
  const found = member(value, ...keys);
  return Array.isArray(found) ? found : [];
}

/** A whole number from 1 up that the editor can hold. */
export function ordinalAt(value: unknown, ...keys: (string | number)[]): number | undefined {
  const found = member(value, ...keys);
  const fits = typeof found === "number" && Number.isInteger(found) && found >= 1;
  return fits && found < 2 ** 30 ? found : undefined;
}
