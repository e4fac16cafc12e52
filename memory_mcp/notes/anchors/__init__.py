"""What ties a note to code: finding what it names, and judging whether that has moved or changed since."""
