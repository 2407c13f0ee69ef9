"""Grades tool definitions on the Tool Definition Quality Score (TDQS) rubric."""
