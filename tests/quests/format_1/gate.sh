#!/bin/sh
case $(cat) in
  *'"answer": "good"'*) exit 0 ;;
  *'"answer": "unsure"'*) exit 3 ;;
  *'"password": "pear8island"'*) echo '{"facts": [{"field": "login", "expected": "200", "actual": "401 for pear8island"}]}'; exit 1 ;;
  *) exit 1 ;;
esac
