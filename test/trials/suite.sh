# A stand-in for a suite. Pawl succeeds on every seed but 3, where it crashes; a baseline succeeds on even ones.
echo "$PAWL_EPISODE" >>played.jsonl
field() { echo "$PAWL_EPISODE" | sed -E "s/.*\"$1\":\"?([^\",}]*).*/\1/"; }
seed=$(field seed)
success=true
if [ "$(field gate)" != evidence ]; then
  [ $((seed % 2)) = 0 ] || success=false
elif [ "$seed" = 3 ] && [ ! -e mended ]; then
  exit 7
fi
if [ -e "hang-at-$seed" ]; then
  echo $$ >hung
  exec sleep 60
fi
cat >"$(field folder)/result.json" <<END
{"version": 1, "outcome": "achieved", "seconds": $seed, "score":
  {"success": $success, "disturbed": false, "advances": 2, "falseAdvances": 0, "falseHolds": 0, "limitViolations": 0}}
END
