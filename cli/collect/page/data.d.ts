// What rates.c serves.

/** The first two are bytes, and the last is seconds. */
type Amount = 'read' | 'written' | 'calls' | 'metadata' | 'stall';

type Kind = 'job' | 'process' | 'file' | 'phase' | 'user' | 'mount' | 'app' | 'array';

interface LiveRow {
    key: string; // of the row that it leads to
    kind: Kind | 'all';
    state: 'running' | 'silent' | 'finished';
    id: string; // a job's id, a process's HOST:PID, a file's layer
    name: string; // a command, a path or a group's name
    labels: Record<string, string>;
    phase: string;
    rank: number;
    running: number;
    count: number; // of its processes or jobs; of a phase, how often it began
    time: number; // of a phase
    rates: Record<Amount, number>;
    totals: Record<Amount, number>;
    history: Record<Amount, number[]>; // of the rates, oldest first
}

interface Rates {
    has_rates: boolean; // the first sample has none
    caveat: string | null;
    hotspot?: { user: string; mount: string; rate: number };
    row: LiveRow;
    job?: LiveRow; // of a process
    lists: Partial<Record<Kind, List<LiveRow>>>;
}
