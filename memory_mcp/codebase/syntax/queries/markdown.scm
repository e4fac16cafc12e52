; A section runs from its heading to the next one of the same or a higher level.
(atx_heading . (_) @level heading_content: (_) @name) @define.section
(setext_heading heading_content: (_) @name (_) @level .) @define.section
