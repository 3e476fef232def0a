/** A pointer over the corner of a screen. public/favicon.svg is the same drawing. */
export function Mark({ size }: { size: number }) {
  return (
    <svg width={size} height={size} viewBox="0 0 32 32" aria-hidden>
      <rect width="32" height="32" rx="8" fill="var(--text)" />
      <g stroke="var(--page)" strokeLinecap="round" strokeLinejoin="round">
        <path
          d="M12 22h-2.5a3 3 0 0 1-3-3v-8.5a3 3 0 0 1 3-3h13a3 3 0 0 1 3 3v3.5"
          fill="none"
          strokeWidth="2.2"
        />
        <path d="m15 14.5 10.5 4.2-4.5 1.8-1.8 4.5z" fill="var(--page)" strokeWidth="1.5" />
      </g>
    </svg>
  );
}
