import "./definitions.js";
import "./diff.js";
import "./forms.js";
import "./help.js";
import "./keys.js";
import "./live.js";

document.documentElement.dataset.ready = "";
