// The JSON that the C files write.
// Times are seconds, and text is already escaped as for a terminal.

interface Cost { calls: number; time: number }
interface KindCost extends Cost { kind: string }
interface Volume { bytes_read: number; bytes_written: number }

/** `io_time` is wall time, and the other times are summed over processes. */
interface Traffic extends Volume {
    files: number; opens: number; reads: number; writes: number; other_calls: number;
    read_time: number; write_time: number; meta_time: number; io_time: number;
}

interface Site { function: string; file: string; line: number; seconds: number }

interface Finding {
    rule: string; seconds: number; message: string; evidence: string; advice: string;
    places: { path: string; seconds: number }[]; sites: Site[]; is_upper_bound: boolean;
}

interface LayerTotals extends Omit<Traffic, 'io_time'> {
    bandwidth: number; counters: Record<string, number>;
    common_sizes: { size: number; calls: number }[];
}

interface Phase extends Volume {
    name: string; within: string | null; count: number; time: number; stall_time: number;
    findings: Finding[]; busiest_files: { path: string }[];
}

/** The document of `iotree summary --json`, as far as the page reads it. */
interface Summary {
    log: string; command: string; job_id: number; scheduler_job_id: string | null; uid: number;
    start_time: number; run_time: number; ranks: number; processes: { total: number };
    verdict: string; io_time: number; findings: Finding[]; notes: string[]; lacks: string[];
    total: Traffic; stack: (Traffic & { name: string })[]; directory_time: number;
    layers: Record<string, LayerTotals>; metadata: Record<string, Cost>;
    phases: Phase[]; phase_count: number;
}

/** `key` is that of its totals in the summary, and `height` the number of layers beneath it. */
interface Layer {
    key: string; name: string; help: string; height: number;
    /** `unit` is an enum stats_unit. */
    counters: Record<string, { help: string; unit: number }>;
    categories?: { files: number; offset_sum: number; highest_offset: number }[];
}

interface Heatmap {
    layer: string; is_traced: boolean; bin_seconds: number; bins: number;
    rows: number; ranks: number; ranks_per_row: number;
    /** Row after row. */
    read: number[]; written: number[];
}

/** Parents come first. A null name stands for the rest of its directory. */
type TreeColumns = Record<keyof Traffic | 'depths', number[]> &
    { names: (string | null)[]; merged_files: number };

/** Only those of a log with a trailer have more than a rank. `ending` is an enum process_ending. */
interface Process extends Volume {
    rank: number; io_time: number;
    name?: string; command?: string; parent?: number; start?: number; end?: number;
    ending?: number; status?: number; signal?: string | null;
}

interface Directory extends Cost {
    path: string; is_system: boolean; not_found: number; listed_entries: number;
    kinds: Record<string, Cost>;
}

interface Latency {
    mount: string; kind: string; calls: number; median: number; p99: number; max: number;
    bins: number[];
}

interface Epoch {
    number: number; name: string | null; log: string; start: number; run_time: number;
    io_time: number; total: Traffic; finding: string;
}

interface Mount extends Volume {
    path: string; type: string; layer: string; files_read: number; files_written: number;
}

interface Report {
    release: string;
    summary: Summary;
    log: {
        version: string; end_time: number; metadata: [string, string][];
        modules: { name: string; version: number; bytes: number; is_partial: boolean }[];
    };
    layers: Layer[]; heatmaps: Heatmap[]; tree: TreeColumns; mounts: List<Mount>;
    directories: List<Directory>; prefixes: (Traffic & { path: string })[];
    failures: List<Cost & { directory: string; is_system: boolean; what: string }>;
    latencies: List<Latency>; latency_floors: number[];
    processes: List<Process>; epochs: List<Epoch>; unreadable_epochs: number;
    counters: List<{ node: string; name: string; help: string | null; unit: number; value: string }>;
}
