// Drafts come first: the other scripts draw from the fields that they restore.
import "./drafts.js";
import "./comments.js";
import "./definitions.js";
import "./diff.js";
import "./editor.js";
import "./forms.js";
import "./help.js";
import "./keys.js";
import "./live.js";
import "./notify.js";
import "./routing.js";
import "./seen.js";

document.documentElement.dataset.ready = "";
