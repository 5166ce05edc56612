// The question form: one tab after another, and then all the answers at once.

import "./controls.js";
import { keep } from "./drafts.js";
import { on } from "./listen.js";

const questionsOf = (form) => [...form.querySelectorAll(".question")];
const tabOf = (question) => document.getElementById(`${question.id}-tab`);
const current = (form) => questionsOf(form).find((each) => !each.hidden);
const wordsOf = (question) => question.querySelector(".input");

function answerTo(question) {
  return { choice: question.querySelector(":checked")?.value ?? null, text: wordsOf(question).value };
}

function isAnswered(question) {
  const { choice, text } = answerTo(question);
  return Boolean(choice || text.trim());
}

function update(form) {
  for (const question of questionsOf(form)) {
    tabOf(question)?.classList.toggle("answered", isAnswered(question));
    wordsOf(question).setCustomValidity("");
  }
  const isLast = current(form) === questionsOf(form).at(-1);
  form.querySelector("[data-onward]").textContent = isLast ? "Send reply" : "Next";
}

function turnTo(question) {
  tabOf(question)?.click();
  question.querySelector("input:checked, input").focus();
}

for (const type of ["input", "click", "keydown", "timon:restored"]) on(type, ".questions", update);

// Enter in a field clicks this button too.
on("click", ".questions [data-onward]", ({ form }, event) => {
  const questions = questionsOf(form);
  const next = questions.indexOf(current(form)) + 1;
  const skipped = questions.slice(0, next).find((each) => !isAnswered(each));
  if (!skipped && next === questions.length) return;
  event.preventDefault();
  turnTo(skipped ?? questions[next]);
  if (!skipped) return;
  const hasChoices = skipped.querySelector("[type=radio]");
  wordsOf(skipped).setCustomValidity(hasChoices ? "Tick a choice, or write an answer." : "Write an answer.");
  wordsOf(skipped).reportValidity();
});

on("click", ".questions .untick", ({ form }) => {
  current(form).querySelector(":checked").checked = false;
  keep(form);
  update(form);
  wordsOf(current(form)).focus();
});

on("timon:calling", ".questions", (form, { target, detail: request }) => {
  if (target !== form) return;
  const { id, choice } = request.fields;
  request.fields = { id, choice, data: { answers: questionsOf(form).map(answerTo) } };
});
