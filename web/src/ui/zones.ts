import { Bot, Hand, Hourglass, ListTodo, type LucideIcon } from "lucide-react";
import type { Today } from "../wire";

/** A zone's sign besides its colour, in the order in which zones are shown. */
export const ZONE_ICONS: Record<keyof Today, LucideIcon> = {
  orange: Hand,
  blue: ListTodo,
  green: Bot,
  gray: Hourglass,
};
