"""Grades a whole class: from a course platform's download to gradebook files and feedback pages."""
