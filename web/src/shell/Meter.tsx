import type { ReactNode } from "react";
import { useLevel } from "../call/store";
import "./call-bar.css";

const METER_BARS = [0.45, 0.75, 1, 0.75, 0.45];

export function Meter(): ReactNode {
  const level = useLevel();
  return (
    <span className="meter" aria-hidden>
      {METER_BARS.map((weight, index) => (
        <i key={index} style={{ height: `${14 + weight * (12 + level * 44)}%` }} />
      ))}
    </span>
  );
}
