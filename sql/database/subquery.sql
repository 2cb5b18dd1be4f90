{# The bracket has its own line, in case the query ends in a comment. #}
(
{{ query }}
) {{ alias }}
