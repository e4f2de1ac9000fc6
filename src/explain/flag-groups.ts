/**
 * Nearly every flag leaves a failure as it is. The less likely flags are therefore tried several in one compile, and
 * taken apart only if that compile ends in another way.
 */
import type { Flag } from "../system/flags.ts";
import { halvesOf } from "../system/lists.ts";

/** One flag can undo the cure that another brings, so this many of the likeliest are tried on their own. */
const ALONE = 12;
const GROUP_SIZE = 6;

/** Divides settings into groups, the likeliest first. Two values of one flag never share a group. */
export function groupsOf<T extends { readonly flag: Flag }>(settings: readonly T[]): T[][] {
  const groups: T[][] = [];
  for (const setting of settings.slice(ALONE)) {
    const open = groups.find(
      (group) => group.length < GROUP_SIZE && group.every(({ flag }) => flag.name !== setting.flag.name),
    );
    if (open) open.push(setting);
    else groups.push([setting]);
  }
  return [...settings.slice(0, ALONE).map((setting) => [setting]), ...groups];
}

/** Returns the settings of a group that change the outcome on their own, and tests as few parts of it as it can. */
export async function effectiveIn<T>(
  group: readonly T[],
  hasEffect: (some: readonly T[]) => Promise<boolean>,
): Promise<T[]> {
  if (!(await hasEffect(group))) return [];
  if (group.length === 1) return [...group];
  return (await Promise.all(halvesOf(group).map((half) => effectiveIn(half, hasEffect)))).flat();
}
