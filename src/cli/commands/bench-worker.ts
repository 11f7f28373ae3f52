import { type EpisodeRequest, playEpisode } from "../../app/trials/play-episode.js";
import { serveEpisodes } from "../../trials/pool.js";
import { parentTurnstile } from "../../trials/turnstile.js";

serveEpisodes((request: EpisodeRequest) => playEpisode(request, parentTurnstile));
