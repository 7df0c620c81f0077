// One bundle and one process, which start sooner than several.
import "./arguments";
import "./coverage";
import "./functions";
import "./launch";
import "./pages";
import "./process";
import "./repairs";
import "./sarif";
import "./staleness";
import "./words";
