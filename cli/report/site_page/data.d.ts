// The JSON that site.c writes. Text is already escaped as for a terminal.

type Facet = 'user' | 'app' | 'mount' | 'account' | 'finding' | 'job';

/** A line of `iotree jobs --json`. It has the facets that it is grouped by. */
interface Group extends Record<Facet | 'month', string | null> {
    jobs: number; logs: number; incomplete_logs: number; io_rank_hours: number;
    bytes_read: number; bytes_written: number; metadata_calls: number;
}

/** `months` has the first few of the rows again, by month. Jobs have none. */
interface Ranking extends List<Group> { months?: Group[] }

interface SiteReport {
    release: string; folder: string; skipped: number; is_whole: boolean;
    since: number; before: number; choices: string[];
    totals: [Group]; months: Group[]; rankings: Record<Facet, Ranking>;
}
