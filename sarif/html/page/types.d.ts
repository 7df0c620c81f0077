// The JSON that sarif/html/data.c writes. In every text, the user's names stand in `backquotes`.

/** An index into `files`, a line, and the range to mark on it in UTF-16 units from 0. */
type Place = [file: number, line: number, start: number, end: number];

/** Something said about a place, if that is known. */
interface Stop {
    text: string;
    at?: Place;
}

interface Side extends Stop {
    /** The call path, the thread's start, and where its locks were taken. */
    trail: Stop[];
}

interface Step extends Stop {
    thread: string;
    atFault: boolean;
    leftOutBefore: number;
}

interface Finding {
    id: string;
    rule: string;
    evidence: string;
    isDoubtful: boolean;
    message: string;
    standing: string;
    cause?: string;
    replay?: string;
    sides: Side[];
    others: Stop[];
    steps: Step[];
}

/** Its picture is the template `picture-INDEX`, unless it is too large. */
interface Graph {
    name: string;
    hasChanged: boolean;
    changes?: string;
    nodes: Stop[];
}

interface Notice extends Stop {
    level: string;
}

interface SourceFile {
    path: string;
    /** Only those around some place. */
    lines: Record<number, string | undefined>;
}

interface ReportData {
    headline: string;
    summary: string;
    verdict?: string;
    isComplete: boolean;
    rules: Record<string, { description: string; repair: string } | undefined>;
    files: SourceFile[];
    findings: Finding[];
    graphs: Graph[];
    notices: Notice[];
}
