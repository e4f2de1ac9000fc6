export const halvesOf = <T>(items: readonly T[]): T[][] => [
  items.slice(0, items.length >> 1),
  items.slice(items.length >> 1),
];
