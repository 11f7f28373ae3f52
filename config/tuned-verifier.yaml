# The published loop of Agentic Robot: a VLM alone may advance the pointer, and "stuck" lifts the hand and retries.
# It is meant for a verifier that was tuned on your cell. An untuned one will confirm what is false.
#
#   pawl run --config config/tuned-verifier.yaml --llm-url http://localhost:8080/v1 --llm-model NAME
#
# For a real cell, copy the last two sections into its file.
cell:
  kind: embedded

models:
  verifier:
    # No schema is enforced, so the model may answer in the one word that it was tuned to.
    format: text

verifier:
  confirms: [held, in, on, at, open, closed, turned_on, turned_off, until]
  pairs: 2
  strideSteps: 5
  everySteps: 20
  stuckAnswers: 1
  crops: 0
