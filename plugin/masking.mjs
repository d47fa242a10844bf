// Masks what Claude Code's command hooks cannot change: a failed command's output, a mentioned file and the prompt.
// It hands the text to the hook, so that there is one masker. The result of a call that succeeded is masked already.

// `guard install` puts its commands here, one for each system that may load this. The plugin uses its own script.
const COMMANDS = null;

const DOORS = ["tool-result", "tool-message", "attachment", "command", "delivery"];
// Other attachments are the client's own reminders, which come with every call.
const FROM_OUTSIDE = /file|memory|queued|task|resource|_ide|diagnostic/;
const WITHHELD = "[Guard could not search this for secrets, so it is withheld. The user runs: guard doctor]";
const GUARDS_COMMAND = /^\/(guard:)?(guard|careful|freeze|unfreeze)(\s|$)/;
const MAY_BE_A_KEY = /(?=[\w+/=-]*\d)(?=[\w+/=-]*[A-Za-z])[\w+/=-]{20,}/g;

// Runs the first of the commands that can start.
async function runFirst($, [command, ...others], stdin) {
  try {
    return await $.process.run(command, { stdin, timeoutMs: 15000 });
  } catch (error) {
    if (!others.length) throw error;
    return runFirst($, others, stdin);
  }
}

// Gives the masked texts and what to say of them. Throws if the hook fails.
async function screen($, texts, isPrompt) {
  const origin = { session_id: await $.session.id(), cwd: await $.session.cwd() };
  const stdin = JSON.stringify({ hook_event_name: isPrompt ? "GuardPrompt" : "GuardText", ...origin, texts });
  const { exitCode, stdout } = await runFirst($, COMMANDS ?? [["sh", `${$.plugin.root}/plugin/guard-hook`]], stdin);
  if (exitCode !== 0) throw new Error("the hook failed");
  return { texts, ...JSON.parse(stdout.trim() || "{}") };
}

// The same blocks, with `change` applied to each text in them.
function withTexts(content, change) {
  if (typeof content === "string") return change(content);
  return content?.map((block) => {
    if (block.type === "text") return { ...block, text: change(block.text) };
    return block.type === "tool_result" ? { ...block, content: withTexts(block.content, change) } : block;
  });
}

function withContent(e, change) {
  return { ...e, message: { ...e.message, content: withTexts(e.message.content, change) } };
}

function needsScreening({ door, message }) {
  if (door === "tool-result") return message.content.some((block) => block.is_error);
  return door !== "attachment" || FROM_OUTSIDE.test(message.name ?? "");
}

export function register(on) {
  let answered = null;

  // With a module loaded, the client puts a command that Guard has answered back into the prompt box.
  on("prompt.change", async ($, e, next) => {
    if (e.origin.kind !== "history" && e.text.trim() === answered) {
      answered = null;
      await $.prompt.fill({ text: "" });
    }
    return next(e);
  });

  // The hook reads this, and then knows that a failed command's output has not got through.
  on("session.start", async ($, e, next) => {
    await $.env.set("CLAUDE_GUARD_MODULE", "1");
    return next(e);
  });

  // A broken Guard never stops a prompt, so only its key-like words are withheld.
  on("prompt.submit", async ($, e, next) => {
    answered = GUARDS_COMMAND.test(e.text) ? e.text.trim() : null;
    if (e.command) return next(e);
    const { texts, for_user, for_agent } = await screen($, [e.text], true);
    if (!for_user) return next(e);
    $.ui.log(for_user);
    return next({ ...e, text: texts[0], context: [...(e.context ?? []), for_agent] });
  }).catch(($, e, next) => next(next.called || e.command ? e : { ...e, text: e.text.replace(MAY_BE_A_KEY, WITHHELD) }));

  on("session.append", { door: DOORS }, async ($, e, next) => {
    const found = [];
    withTexts(needsScreening(e) ? e.message.content : [], (text) => found.push(text));
    if (!found.length) return next(e);
    const { texts, for_agent } = await screen($, found, false);
    if (!for_agent) return next(e);
    return next(withContent(e, () => (texts.length > 1 ? texts.shift() : `${texts[0]}\n\n${for_agent}`)));
  }).catch(($, e, next) => next(next.called || e.message.content.some(isGuardsOwn) ? e : withContent(e, () => WITHHELD)));
}

// A call that Guard blocked has not run, and the message says how to mend Guard.
function isGuardsOwn(block) {
  return block.is_error && /^PreToolUse:\S+ hook (error|failed)/.test(block.content);
}
