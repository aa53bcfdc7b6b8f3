// The document of `iotree summary --json`, as far as pages read it. Times are seconds.

interface Cost { calls: number; time: number }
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
    start: number; end: number; is_placed: boolean; timeline: number[];
}

interface Summary {
    log: string; command: string; job_id: number; scheduler_job_id: string | null; uid: number;
    start_time: number; run_time: number; ranks: number; processes: { total: number };
    verdict: string; io_time: number; findings: Finding[]; notes: string[]; lacks: string[];
    total: Traffic; stack: (Traffic & { name: string })[]; directory_time: number;
    layers: Record<string, LayerTotals>; metadata: Record<string, Cost>;
    phases: Phase[]; phase_count: number; epoch: string | null;
    endings: { killed?: string; failed?: string; unseen?: string };
    observed: string; stall_time: number; hidden_time: number; late_rank_time: number;
    waits: Record<string, number> | null; wait_timeline: Record<string, number[]> | null;
}
